"""A recording session in a window. Tk draws the text with the system's fonts, in any script."""

import tkinter
from tkinter.font import Font

from sign_perception.core.arrays import Image
from sign_perception.drawing.letterbox import letterbox_image
from sign_perception.recording.screens import Cue

TEXT_HEIGHT_FRACTIONS = (0.2, 0.09, 0.028)
"""The heights of the title, the instruction and the detail, relative to the window."""
MAX_IMAGE_SIZE_PX = (800, 600)


class WindowScreen:
    has_keys = True

    def __init__(self) -> None:
        self._root = root = tkinter.Tk(className="sign_perception")
        root.title("sign-perception record")
        root.geometry(f"{root.winfo_screenwidth() * 9 // 10}x{root.winfo_screenheight() * 9 // 10}")
        self._keys: list[str] = []
        root.bind("<Key>", lambda event: self._keys.append(event.char))
        root.protocol("WM_DELETE_WINDOW", lambda: self._keys.append("q"))
        self._fonts = [Font(family="Sans", weight="bold") for _ in TEXT_HEIGHT_FRACTIONS]
        self._text_widgets = [
            tkinter.Label(root, font=font, foreground="white") for font in self._fonts
        ]
        for widget in self._text_widgets:
            widget.pack(fill="x")
        self._photo = tkinter.PhotoImage()
        self._preview = tkinter.Label(root, image=self._photo, background="black")
        self._preview.pack(fill="both", expand=True)
        self._layout_state: tuple[Cue, int, int] | None = None
        root.focus_force()

    def show_cue(self, image: Image | None, cue: Cue) -> str:
        if (
            state := (cue, self._root.winfo_width(), self._root.winfo_height())
        ) != self._layout_state:
            self._update_layout(*state)
            self._layout_state = state
        if image is not None:
            available_px = self._preview.winfo_width() - 4, self._preview.winfo_height() - 4
            width, height = (
                max(min(pair), 1) for pair in zip(available_px, MAX_IMAGE_SIZE_PX, strict=True)
            )
            pixels = letterbox_image(image, (width, height)).tobytes()
            self._photo.configure(data=b"P6 %d %d 255 " % (width, height) + pixels, format="ppm")
        self._root.update()
        return self._keys.pop(0) if self._keys else ""

    def close(self) -> None:
        self._root.destroy()

    def _update_layout(self, cue: Cue, width_px: int, height_px: int) -> None:
        parts = zip(self._text_widgets, self._fonts, cue[:3], TEXT_HEIGHT_FRACTIONS, strict=True)
        for widget, font, text, fraction in parts:
            font.configure(size=-max(round(fraction * height_px), 8))
            scale = min(0.95 * width_px / max(font.measure(text), 1), 1)
            font.configure(size=-max(int(fraction * height_px * scale), 8))
            widget.configure(text=text, background="#{:02x}{:02x}{:02x}".format(*cue.colour))
