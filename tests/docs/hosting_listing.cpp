// Apart from the other listings, because a build may lack troupe::hosting.

#include <troupe/hosting.h>

namespace hosting_page {

troupe::Game MakeGame() { return troupe::Game{"Hosted"}; }

#define main Main
#include "hosting/hosting.inc"
#undef main

} // namespace hosting_page
