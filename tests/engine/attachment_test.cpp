#include "engine/stage.h"

#include <glm/gtc/epsilon.hpp>

using namespace probes;

namespace {

constexpr float Tolerance = 1e-4F;

glm::quat Yaw(float Degrees) { return glm::angleAxis(glm::radians(Degrees), glm::vec3{0, 0, 1}); }

bool Near(glm::vec3 Left, glm::vec3 Right) { return glm::all(glm::epsilonEqual(Left, Right, Tolerance)); }
bool Near(glm::quat Left, glm::quat Right) { return std::abs(glm::dot(Left, Right)) > 1 - Tolerance; }
bool Near(const Transform& Left, const Transform& Right) {
    return Near(Left.Location, Right.Location) && Near(Left.Rotation, Right.Rotation) && Near(Left.Scale, Right.Scale);
}

/// Two actors, of which the child would be at `Composed` if it were attached as it is.
struct Pair {
    Stage Test;
    const Transform Above{{10, 0, 0}, Yaw(90), glm::vec3{2}};
    const Transform Own{{1, 0, 0}, Yaw(45), glm::vec3{3}};
    const Transform Composed{{10, 2, 0}, Yaw(135), glm::vec3{6}};
    Probe* Parent = Test.Home.SpawnActor<Probe>(Above);
    Probe* Child = Test.Home.SpawnActor<Probe>(Own);
    SceneComponent* Root = Child->GetRootComponent();

    Part* AddUnder(SceneComponent* Holder) const {
        return AddPart(*Parent, "C", [&](Part& New) {
            New.SetupAttachment(Holder);
            New.SetRelativeTransform(Own);
        });
    }
};

} // namespace

TEST_CASE_METHOD(Pair, "a child is scaled, rotated and then moved by its parent") {
    CHECK(Child->AttachToActor(Parent, AttachmentRule::KeepRelative));
    CHECK(Root->GetRelativeTransform() == Own);
    CHECK(Near(Child->GetActorTransform(), Composed));
    Parent->SetActorLocation({0, 0, 5});
    CHECK(Near(Child->GetActorLocation(), {0, 2, 5}));
    CHECK(Child->GetAttachParentActor() == Parent);
    CHECK(Child->GetOwner() == nullptr);
}

TEST_CASE_METHOD(Pair, "location, rotation and scale each follow their own attachment rule") {
    SECTION("KeepWorld") {
        Child->AttachToActor(Parent, AttachmentRule::KeepWorld);
        CHECK(Near(Child->GetActorTransform(), Own));
    }
    SECTION("SnapToTarget") {
        Child->AttachToActor(Parent, AttachmentRule::SnapToTarget);
        CHECK(Root->GetRelativeTransform() == Transform{});
        CHECK(Near(Child->GetActorTransform(), Above));
    }
    SECTION("SnapToTargetNotIncludingScale") {
        Child->AttachToActor(Parent, SnapToTargetNotIncludingScale);
        CHECK(Near(Child->GetActorTransform(), {Above.Location, Above.Rotation, Own.Scale}));
    }
    SECTION("mixed") {
        Child->AttachToActor(Parent,
                             {AttachmentRule::KeepWorld, AttachmentRule::SnapToTarget, AttachmentRule::KeepRelative});
        CHECK(Near(Child->GetActorTransform(), {Own.Location, Above.Rotation, Composed.Scale}));
    }
}

TEST_CASE_METHOD(Pair, "detaching keeps the relative or the world value of each part") {
    Child->AttachToActor(Parent);
    SECTION("KeepWorld") {
        Child->DetachFromActor();
        CHECK(Near(Child->GetActorTransform(), Composed));
    }
    SECTION("mixed") {
        Child->DetachFromActor({DetachmentRule::KeepRelative, DetachmentRule::KeepWorld, DetachmentRule::KeepRelative});
        CHECK(Near(Child->GetActorTransform(), {Own.Location, Composed.Rotation, Own.Scale}));
    }
    CHECK(Parent->GetRootComponent()->GetAttachChildren().empty());
}

TEST_CASE_METHOD(Pair, "absolute parts bypass the parent") {
    Child->AttachToActor(Parent);
    Root->SetAbsolute(false, true, true);
    CHECK(Near(Child->GetActorTransform(), {Composed.Location, Own.Rotation, Own.Scale}));
    Root->SetAbsolute(true, false, false);
    CHECK(Near(Child->GetActorTransform(), {Own.Location, Composed.Rotation, Composed.Scale}));
    Child->SetActorTransform(Above);
    CHECK(Near(Child->GetActorTransform(), Above));
}

TEST_CASE_METHOD(Pair, "setting a child's place in the world changes only that part") {
    Child->AttachToActor(Parent);
    Child->SetActorLocation({4, 5, 6});
    CHECK(Near(Child->GetActorTransform(), {{4, 5, 6}, Composed.Rotation, Composed.Scale}));
    Child->SetActorRotation(Yaw(10));
    CHECK(Near(Child->GetActorTransform(), {{4, 5, 6}, Yaw(10), Composed.Scale}));
}

TEST_CASE_METHOD(Pair, "SetupAttachment keeps the relative transform, and is only for the unregistered") {
    Part* Added = AddUnder(Parent->GetRootComponent());
    CHECK(Near(Added->GetWorldTransform(), Composed));
    Added->SetupAttachment(Root);
    CHECK_THAT(Test.TakeProblem(), ContainsSubstring("use AttachToComponent"));
    CHECK(Added->GetAttachParent() == Parent->GetRootComponent());
}

TEST_CASE_METHOD(Pair, "a component has one parent, and a refused attachment leaves it") {
    SceneComponent* Top = Parent->GetRootComponent();
    Part* Middle = AddUnder(Top);
    Root->AttachToComponent(Top);
    Root->AttachToComponent(Middle);
    CHECK(Root->AttachToComponent(Middle));
    CHECK(Top->GetAttachChildren() == std::vector<SceneComponent*>{Middle});
    CHECK(Root->IsAttachedTo(*Top));

    CHECK_FALSE(Middle->AttachToComponent(Middle));
    CHECK_THAT(Test.TakeProblem(), ContainsSubstring("cycle"));
    CHECK_FALSE(Middle->AttachToComponent(Root));
    CHECK_THAT(Test.TakeProblem(), ContainsSubstring("cycle"));
    Part* Gone = AddUnder(Top);
    Gone->DestroyComponent();
    CHECK_FALSE(Middle->AttachToComponent(Gone));
    CHECK_THAT(Test.TakeProblem(), ContainsSubstring("destroyed"));
    CHECK(Middle->GetAttachParent() == Top);
}

TEST_CASE_METHOD(Pair, "a child that comes and goes is listed once") {
    SceneComponent* Top = Parent->GetRootComponent();
    Part* Other = AddUnder(nullptr);
    for (int Round = 0; Round < 20; ++Round) {
        for (SceneComponent* Each : std::array<SceneComponent*, 2>{Root, Other}) {
            Each->DetachFromComponent(DetachmentRule::KeepRelative);
            Each->AttachToComponent(Top);
        }
        REQUIRE(Top->GetAttachChildren().size() == 2);
    }
}

TEST_CASE_METHOD(Pair, "actors that are attached to a destroyed one survive in place") {
    Child->AttachToComponent(AddUnder(Parent->GetRootComponent()));
    const Transform Before = Child->GetActorTransform();
    Parent->Destroy();
    Test.Step();
    CHECK(Child->GetAttachParentActor() == nullptr);
    CHECK(Near(Child->GetActorTransform(), Before));
}

TEST_CASE_METHOD(Pair, "the children of a destroyed component stay in place") {
    SceneComponent* Top = Parent->GetRootComponent();
    Part* Middle = AddUnder(Top);
    Part* First = AddUnder(Middle);
    Part* Second = AddUnder(Middle);
    const Transform Before = Second->GetWorldTransform();

    SECTION("and join its parent") {
        Middle->DestroyComponent();
        CHECK(Top->GetAttachChildren() == std::vector<SceneComponent*>{First, Second});
    }
    SECTION("or detach if it had none") {
        Top->DestroyComponent();
        CHECK(Middle->GetAttachParent() == nullptr);
        CHECK(Parent->GetRootComponent() == nullptr);
    }
    SECTION("or the first is promoted and adopts the others") {
        Middle->DestroyComponent(true);
        CHECK(First->GetAttachParent() == Top);
        CHECK(Second->GetAttachParent() == First);
    }
    SECTION("even to be the root, which a child in another actor cannot be") {
        Root->AttachToComponent(Top);
        Middle->DestroyComponent();
        Top->DestroyComponent(true);
        CHECK(Parent->GetRootComponent() == First);
        CHECK(Root->GetAttachParent() == First);
    }
    CHECK(Near(First->GetWorldTransform(), Before));
    CHECK(Near(Second->GetWorldTransform(), Before));
}

namespace {

class Giant : public Actor {
public:
    Giant() {
        SetRootComponent(CreateDefaultSubobject<SceneComponent>("Body"));
        GetRootComponent()->SetRelativeScale(glm::vec3{4});
    }
};

} // namespace

TEST_CASE("a constructor may choose the root, and its size survives the spawn") {
    Stage Test{ClassesWith<Giant>()};
    const auto* Spawned = Test.Home.SpawnActor<Giant>({.Location = {1, 2, 3}});
    CHECK(Spawned->GetRootComponent()->GetName() == "Body");
    CHECK(Spawned->GetRootComponent()->GetIsReplicated());
    CHECK(Near(Spawned->GetActorTransform(), {.Location = {1, 2, 3}, .Scale = glm::vec3{4}}));
}
