#include <troupe/game/character.h>

#include <glm/geometric.hpp>

#include <numbers>

namespace troupe {

namespace {

/// The precision of a SceneComponent's location.
constexpr float StepsPerMetre = 100;

template <class Vector>
Vector AtMost(Vector Any, float Length) {
    const float Own = glm::length(Any);
    return Own > Length && Own > 0 ? Any * (Length / Own) : Any;
}

} // namespace

void MovementInput::Describe(StructFields<MovementInput>& Fields) {
    constexpr double Pi = std::numbers::pi;
    Fields.Add("Direction", &MovementInput::Direction, rep::Range{-1, 1}, rep::Step{1.0 / 127})
        .Add("Yaw", &MovementInput::Yaw, rep::Range{-Pi, Pi}, rep::Step{Pi / 512})
        .Add("Jump", &MovementInput::Jump)
        .Add("Actions", &MovementInput::Actions);
}

void MovementComponent::Move(glm::vec2 Direction) { Input.Direction = AtMost(Direction, 1); }

void MovementComponent::Face(float Yaw) { Input.Yaw = std::remainder(Yaw, 2 * std::numbers::pi_v<float>); }

void MovementComponent::OnInputTaken() { Input = {.Direction = Input.Direction, .Yaw = std::nullopt}; }

glm::vec3 MovementComponent::Steer(const MovementInput& Taken, float Time) const {
    const glm::vec2 Level{*Velocity};
    // A client may send both axes at full.
    const glm::vec2 Wanted = AtMost(Taken.Direction, 1) * *MaxSpeed;
    const float Rising = Taken.Jump && !FallingFlag ? *JumpSpeed : Velocity->z - (Gravity * Time);
    return {Level + AtMost(Wanted - Level, Acceleration * Time), Rising};
}

void MovementComponent::Step(const MovementInput& Taken, Seconds Delta) {
    Actor& Body = *GetOwner();
    if (Taken.Yaw) Body.SetActorRotation(glm::angleAxis(*Taken.Yaw, glm::vec3{0, 0, 1}));
    if (BeforeMove) BeforeMove(Taken, Delta);
    // What is carried moves with its carrier.
    if (IsBeingDestroyed() || Body.GetAttachParentActor()) return;

    const auto Time = static_cast<float>(Delta.count());
    const glm::vec3 From = Body.GetActorLocation() + *Remainder;
    glm::vec3 Speed = Steer(Taken, Time);
    const glm::vec3 Wanted = From + (Speed * Time);
    glm::vec3 Reached = Collide ? Collide(From, Wanted) : Wanted;
    Reached.z = std::max(Reached.z, *FloorHeight);

    FallingFlag = Reached.z <= Wanted.z && (Reached.z > FloorHeight || Speed.z > 0);
    if (Reached.z != Wanted.z) Speed.z = 0;
    if (glm::vec2{Reached} != glm::vec2{Wanted}) {
        // Being pushed out of an obstacle adds no speed.
        Speed = {AtMost(glm::vec2{Reached - From} / Time, glm::length(glm::vec2{Speed})), Speed.z};
    }
    Velocity = Speed;
    if (Reached == From) return;
    const glm::vec3 Rounded = glm::round(Reached * StepsPerMetre) / StepsPerMetre;
    Body.SetActorLocation(Rounded);
    Remainder = Reached - Rounded;
}

} // namespace troupe
