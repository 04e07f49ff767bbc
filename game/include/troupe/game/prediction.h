#pragma once

#include <troupe/engine/actor.h>
#include <troupe/engine/rpc.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

namespace troupe {

template <class T>
class PredictedComponent;

namespace detail {

class Predictor;

/// Counts a client's inputs, and wraps.
using InputNumber = std::uint16_t;

/// What PredictedComponent does for any type of input.
class PredictedBase : public ActorComponent {
public:
    ~PredictedBase() override;

    /// The time in which the visible error of a correction falls to about a third. Zero snaps.
    Seconds SmoothingTime{0.1};

    /// True in a Step that has run before, or runs only on trial. Skip sounds and other effects then.
    bool IsReplaying() const;
    /// How often the server has disagreed with this machine's prediction.
    int GetCorrectionCount() const;

protected:
    /// Runs once a step has taken the input. Clear here what should count only once, such as a jump.
    virtual void OnInputTaken() {}

private:
    friend class Predictor;
    template <class T>
    friend class troupe::PredictedComponent;

    PredictedBase(const Type& InInputType, void* InHeld);

    /// In a batch, null stands for the input before.
    void Receive(InputNumber First, std::span<const void* const> Batch);

    virtual void RunStep(const void* Taken, Seconds Delta) = 0;
    virtual void Send(InputNumber First, std::span<const void* const> Batch) = 0;

    void OnRegister() final;
    void OnUnregister() final;
    void TickComponent(Seconds Delta) final;

    const Type& InputType;
    void* Held;
    std::shared_ptr<Predictor> Driver;
    Replicated<InputNumber> LastInput{this, "LastInput", rep::OwnerOnly, rep::Range{0, UINT16_MAX}};
};

} // namespace detail

/// Steps a pawn by inputs of type `T`: at once on the client that possesses it, and with authority on the server.
/// A pawn that no client possesses steps by the authority's own Input. An actor has at most one.
template <class T>
class PredictedComponent : public detail::PredictedBase {
public:
    PredictedComponent() : PredictedBase{detail::TypeOf<T>(), &Input} {}

    /// What the next steps take. Set it on the machine that controls the pawn. `T{}` must mean that nothing is pressed.
    T Input{};

protected:
    /// Advances the actor's location, rotation and rep::Predicted properties by one of the server's ticks. It must
    /// give the same result from the same values, so keep whatever it remembers in such properties.
    virtual void Step(const T& Taken, Seconds Delta) = 0;

private:
    using WireBatch = std::vector<std::optional<T>>;

    void RunStep(const void* Taken, Seconds Delta) final { Step(*static_cast<const T*>(Taken), Delta); }

    void Send(detail::InputNumber First, std::span<const void* const> Batch) final {
        WireBatch Packed(Batch.size());
        for (std::size_t Index = 0; Index < Batch.size(); ++Index) {
            if (Batch[Index]) Packed[Index] = *static_cast<const T*>(Batch[Index]);
        }
        SendInputs(First, std::move(Packed));
    }

    void OnInputs(detail::InputNumber First, const WireBatch& Packed) {
        std::vector<const void*> Batch;
        Batch.reserve(Packed.size());
        for (const std::optional<T>& Each : Packed) Batch.push_back(Each ? &*Each : nullptr);
        Receive(First, Batch);
    }

    ServerRpc<detail::InputNumber, WireBatch> SendInputs{this, "SendInputs", &PredictedComponent::OnInputs};
};

} // namespace troupe
