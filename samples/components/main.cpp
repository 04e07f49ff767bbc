// Static components, dynamic components and subobjects. The second player gets the hero, and asks the server for one
// change after another. Every client says what it sees.
//
//     components server
//     components client 127.0.0.1?Name=Red
//     components client 127.0.0.1?Name=Blue

#include <troupe/troupe.h>

#include <array>
#include <chrono>
#include <string>

using namespace troupe;
using namespace std::chrono_literals;

namespace {

// Only Length is sent. Each machine makes the text from it.
class LabelComponent : public SceneComponent {
public:
    Replicated<int> Length{this, "Length", 789, rep::Range{0, 999}, rep::OnRep{&LabelComponent::OnRep_Length}};
    std::string Text;

private:
    // A value that equals the class's default has no notify, so the first text is made here.
    void BeginPlay() override {
        RewriteText();
        const glm::vec3 Offset = GetRelativeTransform().Location;
        Log().Info("{} begins, reads '{}', {:.1f} m above {}", Title(), Text, Offset.z, ParentName());
    }

    void OnRep_Length(int OldLength) {
        RewriteText();
        if (HasBegunPlay()) Log().Info("{} was {}, now reads '{}'", Title(), OldLength, Text);
    }

    void EndPlay(EndPlayReason Reason) override {
        if (Reason == EndPlayReason::Destroyed) Log().Info("{} ends, read '{}'", Title(), Text);
    }

    void RewriteText() { Text = fmt::format("Length: {}", Length); }
    std::string Title() const { return GetName().empty() ? "dynamic label" : "static label"; }
    std::string ParentName() const { return GetAttachParent() ? GetAttachParent()->GetName() : "nothing"; }
};

// A subobject: state with notifies of its own, but no place and no lifecycle.
class Item : public Object {
public:
    Replicated<int> Count{this, "Count", 32, rep::Range{0, 999}, rep::OnRep{&Item::OnRep_Count}};

private:
    void OnRep_Count(int OldCount) { Log().Info("item count was {}, now {}", OldCount, Count); }
};

enum class Change : std::uint8_t { ResizeStatic, ReplaceDynamic, ResizeDynamic, CreateItem, AddToItem, DestroyItem };

class Hero : public Pawn {
public:
    Hero() {
        StaticLabel->SetupAttachment(GetRootComponent());
        StaticLabel->SetRelativeLocation({0, 0, 2});
    }

private:
    // Every machine builds a static component for itself, and they are matched by name.
    Ref<LabelComponent> StaticLabel = CreateDefaultSubobject<LabelComponent>("Label");
    // The server makes these at run time. They reach the clients whether or not anything refers to them.
    Replicated<Ref<LabelComponent>> DynamicLabel{this, "DynamicLabel"};
    Replicated<Ref<Item>> Carried{this, "Carried"};

    // On the owning client

    ServerRpc<Change> Request{this, "Request", &Hero::OnRequest, rep::Reliable};

    void OnGainedOwnership() override {
        constexpr std::array Script{Change::ResizeStatic,  Change::ReplaceDynamic, Change::ReplaceDynamic,
                                    Change::ResizeDynamic, Change::CreateItem,     Change::AddToItem,
                                    Change::DestroyItem};
        Seconds Wait{0};
        for (const Change Next : Script) {
            Wait += 600ms;
            GetWorld()->GetTimerManager().Delay(*this, Wait, [this, Next] { Request(Next); });
        }
    }

    // On the server

    void OnRequest(Change Wanted) {
        switch (Wanted) {
        case Change::ResizeStatic: StaticLabel->Length = 456; break;
        case Change::ReplaceDynamic: ReplaceDynamicLabel(); break;
        case Change::ResizeDynamic:
            if (DynamicLabel) DynamicLabel->Length = 123;
            break;
        case Change::CreateItem:
            if (!Carried) Carried = NewSubobject<Item>();
            break;
        case Change::AddToItem:
            if (Carried) Carried->Count += 10;
            break;
        case Change::DestroyItem:
            if (Carried) Carried->Destroy();
            break;
        }
    }

    void ReplaceDynamicLabel() {
        const float Height = DynamicLabel ? 1.0F : 0.5F;
        if (DynamicLabel) DynamicLabel->DestroyComponent();
        DynamicLabel = AddComponent<LabelComponent>([this, Height](LabelComponent& New) {
            New.SetupAttachment(StaticLabel);
            New.SetRelativeLocation({0, 0, Height});
        });
    }

    // On every client

    void OnSubobjectCreatedFromReplication(Object& Part) override {
        if (const Item* New = Cast<Item>(&Part)) Log().Info("item arrives, count {}", New->Count);
    }

    void OnSubobjectDestroyFromReplication(Object& Part) override {
        if (const Item* Old = Cast<Item>(&Part)) {
            Log().Info("item goes, count {}; the hero keeps {} labels", Old->Count, LabelCount());
        }
    }

    std::size_t LabelCount() const { return GetComponents<LabelComponent>().size(); }
};

class StageMode : public GameModeBase {
public:
    StageMode() { DefaultPawnClass = nullptr; }

private:
    void PostLogin(PlayerController& Player) override {
        auto* Star = GetWorld()->FindActor<Hero>();
        if (Star && GetNumPlayers() == 2) Player.Possess(*Star);
    }
};

} // namespace

int main(int Argc, char** Argv) {
    Game Components{"Components"};
    Components.Register<LabelComponent>("LabelComponent");
    Components.Register<Item>("Item");
    Components.Register<Hero>("Hero");
    Components.Register<StageMode>("StageMode");
    return Run(Components, Argc, Argv);
}
