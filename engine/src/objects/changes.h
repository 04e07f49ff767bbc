#pragma once

#include <troupe/engine/object.h>

#include <string>
#include <string_view>

namespace troupe::detail {

/// Logs a misuse of the API; in a constructor, keeps it for registration to report. Always false.
bool Refuse(Object& Target, std::string_view Problem);
/// False, after a log line that names `What`, if `Target` belongs to the server.
bool MayChange(Object& Target, std::string_view What);

/// Whether Refs to it read it, which they do from its construction until it has left its world.
inline bool IsAlive(const Object& Target) { return StateOf(Target).Self.Resolve() != nullptr; }

/// Warns the sink that some client may lose sight of something in the actor of `Part`.
void BeforeNarrowing(Object& Part);
/// Enters the actor of `Part` in the journal as restructured.
void NoteRestructured(Object& Part);

/// Makes a change to what clients may see of an actor, with both of the above around it.
template <class Editor>
void Restructure(Object& Part, const Editor& Edit) {
    BeforeNarrowing(Part);
    Edit();
    NoteRestructured(Part);
}

} // namespace troupe::detail
