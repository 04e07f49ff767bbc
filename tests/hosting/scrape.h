#pragma once

#include <httplib.h>

#include <string>

namespace troupe::test {

/// Empty after a failure.
inline std::string Scrape(int Port) {
    const httplib::Result Reply = httplib::Client{"127.0.0.1", Port}.Get("/metrics");
    return Reply && Reply->status == 200 ? Reply->body : "";
}

/// -1 for one that the page lacks.
inline double ReadMetric(const std::string& Page, const std::string& Name) {
    const std::size_t At = Page.find("\ntroupe_" + Name + " ");
    return At == std::string::npos ? -1 : std::stod(Page.substr(Page.find(' ', At)));
}

} // namespace troupe::test
