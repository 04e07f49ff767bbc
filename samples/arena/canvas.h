#pragma once

#include <troupe/engine/basics.h>

#include <glm/vec2.hpp>

#include <SDL.h>
#include <SDL_ttf.h>

#include <memory>
#include <string>

namespace arena {

/// A window to draw on, in pixels from its top left corner.
class Canvas {
public:
    static constexpr glm::vec2 Size{1280, 720};
    static constexpr float LineHeight = 18;

    Canvas() = default;
    Canvas(const Canvas&) = delete;
    Canvas& operator=(const Canvas&) = delete;
    ~Canvas() {
        Font.reset();
        Renderer.reset();
        Window.reset();
        if (TTF_WasInit() != 0) TTF_Quit();
        SDL_Quit();
    }

    troupe::Result<> Open(const char* Title, const char* FontFile) {
        if (SDL_Init(SDL_INIT_VIDEO) == 0 && TTF_Init() == 0) {
            Window.reset(SDL_CreateWindow(Title, SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED,
                                          static_cast<int>(Size.x), static_cast<int>(Size.y), 0));
        }
        if (Window) Renderer.reset(SDL_CreateRenderer(Window.get(), -1, 0));
        if (Renderer) Font.reset(TTF_OpenFont(FontFile, 14));
        if (!Font) return troupe::Fail(std::string{"cannot open a window: "} + SDL_GetError());
        SDL_SetRenderDrawBlendMode(Renderer.get(), SDL_BLENDMODE_BLEND);
        return {};
    }

    void Box(glm::vec2 Corner, glm::vec2 Extent, SDL_Color Colour) const {
        const SDL_FRect Area{Corner.x, Corner.y, Extent.x, Extent.y};
        SDL_RenderFillRectF(With(Colour), &Area);
    }

    void Line(glm::vec2 From, glm::vec2 To, SDL_Color Colour) const {
        SDL_RenderDrawLineF(With(Colour), From.x, From.y, To.x, To.y);
    }

    void Disc(glm::vec2 Centre, float Radius, SDL_Color Colour) const {
        for (int Row = -static_cast<int>(Radius); Row <= static_cast<int>(Radius); ++Row) {
            const float Half = SDL_roundf(SDL_sqrtf((Radius * Radius) - static_cast<float>(Row * Row)));
            Box({SDL_roundf(Centre.x) - Half, SDL_roundf(Centre.y) + static_cast<float>(Row)}, {2 * Half, 1}, Colour);
        }
    }

    /// `Anchor` is the share of the text's width that lies left of `At`.
    void Text(glm::vec2 At, const std::string& Words, SDL_Color Colour, float Anchor = 0) const {
        const Owned<SDL_Surface, SDL_FreeSurface> Image{TTF_RenderUTF8_Blended(Font.get(), Words.c_str(), Colour)};
        if (!Image) return;
        const Owned<SDL_Texture, SDL_DestroyTexture> Texture{SDL_CreateTextureFromSurface(Renderer.get(), Image.get())};
        const SDL_Rect Area{static_cast<int>(At.x - (static_cast<float>(Image->w) * Anchor)), static_cast<int>(At.y),
                            Image->w, Image->h};
        SDL_RenderCopy(Renderer.get(), Texture.get(), nullptr, &Area);
    }

    /// Shows what was drawn, and starts the next picture.
    void Present(SDL_Color Background) const {
        SDL_RenderPresent(Renderer.get());
        SDL_RenderClear(With(Background));
    }

private:
    template <auto Free>
    struct Deleter {
        void operator()(auto* Held) const { Free(Held); }
    };
    template <class T, auto Free>
    using Owned = std::unique_ptr<T, Deleter<Free>>;

    SDL_Renderer* With(SDL_Color Colour) const {
        SDL_SetRenderDrawColor(Renderer.get(), Colour.r, Colour.g, Colour.b, Colour.a);
        return Renderer.get();
    }

    Owned<SDL_Window, SDL_DestroyWindow> Window;
    Owned<SDL_Renderer, SDL_DestroyRenderer> Renderer;
    Owned<TTF_Font, TTF_CloseFont> Font;
};

} // namespace arena
