"""The street that the docs' pictures start from."""

from __future__ import annotations

import cv2
import numpy as np
import numpy.typing as npt

WIDTH, HEIGHT = 256, 180
WHITE = (255, 255, 255)
# Drawn this many times larger and then shrunk, for smooth edges.
FINE = 4

Picture = npt.NDArray[np.uint8]
Color = tuple[int, int, int]


def write(picture: Picture, text: str, corner: tuple[int, int], color: Color) -> None:
    cv2.putText(picture, text, corner, cv2.FONT_HERSHEY_SIMPLEX, 0.42, color, 1, cv2.LINE_AA)


def draw_scene(car_x: int = 148) -> Picture:
    sky = np.linspace((70, 130, 215), (235, 240, 250), HEIGHT * FINE).astype(np.uint8)
    canvas = np.repeat(sky[:, np.newaxis], WIDTH * FINE, axis=1)

    def polygon(color: Color, *corners: tuple[int, int]) -> None:
        cv2.fillPoly(canvas, [np.array(corners, np.int32) * FINE], color)

    def box(color: Color, x: int, y: int, width: int, height: int) -> None:
        cv2.rectangle(canvas, [side * FINE for side in (x, y, width, height)], color, cv2.FILLED)

    def disc(color: Color, x: int, y: int, radius: int) -> None:
        cv2.circle(canvas, (x * FINE, y * FINE), radius * FINE, color, cv2.FILLED)

    disc((255, 235, 130), 222, 28, 16)
    polygon((95, 110, 140), (70, 110), (150, 42), (180, 72), (204, 58), (256, 100), (256, 110))
    polygon((245, 245, 250), (131, 58), (150, 42), (166, 58), (155, 55), (147, 63), (141, 56))
    box((95, 160, 75), 0, 104, WIDTH, 34)
    box((70, 72, 80), 0, 138, WIDTH, 42)
    for x in range(6, WIDTH, 36):
        box((235, 235, 225), x, 166, 20, 3)

    box((240, 220, 175), 50, 70, 72, 54)
    polygon((85, 65, 95), (42, 70), (86, 36), (130, 70))
    box((40, 95, 110), 79, 94, 15, 30)
    for x in (56, 64, 101, 109):
        for y in (80, 89):
            box((45, 75, 130), x, y, 7, 8)
    box((110, 80, 45), 19, 90, 6, 34)
    for x, y, radius in ((22, 70, 16), (12, 86, 11), (32, 86, 12)):
        disc((35, 105, 55), x, y, radius)
    for x in range(2, 72, 6):
        box(WHITE, x, 118, 3, 15)
    box(WHITE, 0, 122, 72, 2)
    disc((225, 30, 60), 40, 152, 9)

    polygon(
        (215, 40, 35),
        *(
            (car_x + x, y)
            for x, y in (
                (0, 150),
                (0, 134),
                (14, 131),
                (24, 117),
                (52, 117),
                (64, 131),
                (80, 135),
                (80, 150),
            )
        ),
    )
    polygon(
        (200, 228, 245), *((car_x + x, y) for x, y in ((19, 131), (26, 120), (50, 120), (59, 131)))
    )
    for x in (car_x + 18, car_x + 62):
        disc((20, 20, 22), x, 150, 9)
        disc((190, 190, 195), x, 150, 4)
    return np.asarray(cv2.resize(canvas, (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA), np.uint8)
