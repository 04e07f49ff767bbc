#include <troupe/engine/transform.h>

namespace troupe {
namespace {

glm::vec3 DivideOrZero(glm::vec3 Value, glm::vec3 Scale) {
    for (glm::length_t Axis = 0; Axis < 3; ++Axis) Value[Axis] = Scale[Axis] == 0 ? 0 : Value[Axis] / Scale[Axis];
    return Value;
}

} // namespace

Transform Transform::Within(const Transform& Parent) const {
    return {Parent.Location + Parent.Rotation * (Parent.Scale * Location), Parent.Rotation * Rotation,
            Parent.Scale * Scale};
}

Transform Transform::RelativeTo(const Transform& Parent) const {
    const glm::quat Back = glm::inverse(Parent.Rotation);
    return {DivideOrZero(Back * (Location - Parent.Location), Parent.Scale), Back * Rotation,
            DivideOrZero(Scale, Parent.Scale)};
}

} // namespace troupe
