"""Puts a head, its light and what is in front of it into one picture, with the labels."""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.arrays import Floats
from models.paint.canvas import fill, share_of_eye, stroke
from models.render.camera import Camera, pixels_of, project
from models.render.eyeball import Eyeball, EyeLook, draw_eye
from models.render.glasses import Glasses, draw_glasses, through_lens
from models.render.hand import draw_hand
from models.render.head import Head
from models.render.light import Light, falling, shadow_map, unshadowed
from models.render.maths import (
    MISS,
    along,
    clamp,
    compiled,
    dot,
    minus,
    mix,
    noise,
    row,
    sample,
    unit,
    vector,
)
from models.render.mesh import Mesh
from models.render.raster import rasterise, vertex_normals

_IRIS_SEEN_INSIDE_MM = 1.6
_EYE_WIDTH_MM = 26.0
_FRINGE_LASHES = 24


class Complexion(NamedTuple):
    contrast: float = 1.0
    """Of the photograph's own shading. Infrared has little."""
    lid_stretch: float = 2.0
    """A lowered lid shows the skin from this far above, and not its lash line drawn out."""
    lid_plainness: float = 0.5
    """How far it is plain skin instead."""
    lid_tone: float = 0.9
    lashes: float = 0.7
    lash_length: float = 0.7
    fringe: float = 0.0
    fringe_mm: float = 1.5
    """How dark and how deep the band is that a lowered lid's lashes make, with their shadow."""


@dataclass(frozen=True)
class Scene:
    head: Head
    vertices: Floats
    lowered: Floats
    """These two come from `express`."""
    angles: Floats
    eyes: EyeLook
    complexion: Complexion
    camera: Camera
    light: Light
    room: Floats
    glasses: Glasses | None = None
    hand: Floats | None = None


class Drawn(NamedTuple):
    picture: Floats
    points: Floats
    """For each eye: the iris's centre, the outer and inner corners, and the upper and lower lids."""
    opening_mm: Floats
    """The mean height of what shows of each eyeball."""
    hidden: Floats
    """The share of each eye that is lost behind glare, a frame, a dark lens or a hand."""


def sight_angles(head: Head, target: Floats) -> Floats:
    """Each eye's turn toward a point, right and up."""
    x, y, z = (target - head.eye_centres).T
    return np.column_stack([np.arctan2(x, z), np.arctan2(y, np.hypot(x, z))])


def draw(mesh: Mesh, scene: Scene, backdrop: Floats) -> Drawn:
    head, camera, light, looks = scene.head, scene.camera, scene.light, scene.complexion
    picture, (height, width) = backdrop.astype(np.float32), backdrop.shape
    seen, shadows = project(camera, scene.vertices), shadow_map(light, scene.vertices, mesh.skin)
    skin_xy = head.skin_xy + np.outer(scene.lowered * looks.lid_stretch, head.skin_up)
    lighting = _lighting(scene.vertices, mesh.skin, camera, light, shadows)
    values = np.column_stack([seen, mesh.slack, skin_xy, lighting, scene.lowered * looks.lid_plainness])
    depths = _draw_skin(
        picture, rasterise(values, mesh.skin, width, height), head.skin, head.skin_tone, looks
    )

    turn, lift = (scene.angles + head.axis_offsets).T
    axes = np.column_stack([np.cos(lift) * np.sin(turn), np.sin(lift), np.cos(lift) * np.cos(turn)])
    px_per_mm, areas = abs(camera.scale) / seen[mesh.lids, 2].mean(), []
    for lids, centre, axis, socket in zip(mesh.lids, head.eye_centres, axes, head.sockets, strict=True):
        left, top = (seen[lids, :2].min(axis=0) - 2 * px_per_mm).clip(0).astype(int).tolist()
        right, bottom = (
            (seen[lids, :2].max(axis=0) + 2 * px_per_mm).clip(0, (width, height)).astype(int).tolist()
        )
        ball, box = Eyeball(vector(centre), vector(axis), vector(socket)), (left, top, right, bottom)
        edge = scene.vertices[lids]
        areas.append(
            draw_eye(picture, depths, box, ball, edge, scene.eyes, camera, light, shadows, scene.room)
        )
    lashes = rasterise(np.hstack([seen, mesh.lash_uv], dtype=np.float64), mesh.lashes, width, height)
    _draw_lashes(picture, depths, lashes, 0.05 * head.skin_tone, looks, scene.eyes.seed)

    for lids, fall in zip(mesh.lids, _falls(scene.lowered, scene.vertices), strict=True):
        if looks.fringe and fall:
            _draw_fringe(picture, scene.vertices[lids[:9]], fall, camera, looks, scene.eyes.seed)

    irises = pixels_of(camera, head.eye_centres + axes * (scene.eyes.radius - _IRIS_SEEN_INSIDE_MM))
    points = np.concatenate(
        [irises[:, None], seen[mesh.lids[:, [0, 8, 4, 12]], :2]], axis=1, dtype=np.float64
    )
    veil = np.zeros_like(picture)
    if scene.glasses:
        draw_glasses(picture, veil, scene.glasses, head.skin_tone, camera, light, scene.room)
        shown = [through_lens(scene.glasses, camera, complex(x, y)) for x, y in points.reshape(-1, 2)]
        points = np.array(shown).view(float).reshape(points.shape)
    if scene.hand is not None:
        draw_hand(picture, veil, scene.hand, head.skin_tone, light)
    hidden = np.array([share_of_eye(veil, eye) for eye in points])
    return Drawn(picture, points, np.array(areas) / px_per_mm**2 / _EYE_WIDTH_MM, hidden)


def _falls(lowered: Floats, vertices: Floats) -> list[float]:
    """How far each eye's lid has come down. Until it is a third of the way, its lashes point ahead."""
    sides = vertices[:, 0] < 0, vertices[:, 0] > 0
    return [float(np.interp(lowered[side].max(), (0.3, 0.9), (0, 1))) for side in sides]


def _draw_fringe(
    picture: Floats, edge: Floats, fall: float, camera: Camera, looks: Complexion, seed: int
) -> None:
    """Lashes that hang from the upper lid's `edge`, which runs from the outer corner to the inner."""
    rng = np.random.default_rng(seed)
    places = np.sort(rng.uniform(0, 7.5, _FRINGE_LASHES))
    roots = np.column_stack([np.interp(places, range(9), axis) for axis in edge.T])
    lengths = looks.fringe_mm * fall * np.interp(places, (0, 2, 5, 7.5), (0.6, 1, 0.9, 0.3))
    outward = np.sign(edge[0, 0] - edge[8, 0]) * (4.5 - places) / 6 + rng.normal(0, 0.15, len(places))
    hang = np.column_stack([outward, -np.ones(len(places)), np.ones(len(places))]) * lengths[:, None]
    tops = pixels_of(camera, roots + np.array([0, 0.4, 0.5]))
    tips = pixels_of(camera, roots + hang * rng.uniform(0.6, 1.3, (len(places), 1)))
    mask = np.zeros(picture.shape, np.uint8)
    fill(mask, np.r_[tops, pixels_of(camera, roots + 0.55 * hang)[::-1]], 220)
    for lash in np.stack([tops, tips], axis=1):
        stroke(mask, lash, 255, 1)
    picture *= np.square(1 - cv2.GaussianBlur(mask, (5, 5), 0.9) * np.float32(looks.fringe * fall / 255))


@compiled
def _lighting(
    vertices: Floats, triangles: NDArray[np.int64], camera: Camera, light: Light, shadows: Floats
) -> Floats:
    """The matt and the glossy light at each vertex."""
    normals, lighting = vertex_normals(vertices, triangles), np.empty((len(vertices), 2))
    for index in range(len(vertices)):
        point, normal = row(vertices, index), row(normals, index)
        lit = unshadowed(light, shadows, along(point, normal, 1.0))
        ray = unit(minus(point, camera.origin))
        gloss = light.key_gain * lit * clamp(dot(normal, unit(minus(light.key, ray)))) ** 30
        gloss += light.fill_gain * clamp(dot(normal, unit(minus(light.fill, ray)))) ** 30
        lighting[index, 0], lighting[index, 1] = falling(light, normal, lit, 1.0), light.shine * gloss
    return lighting


@compiled
def _draw_skin(picture: Floats, pixels: Floats, skin: Floats, tone: float, looks: Complexion) -> Floats:
    """Returns how near an eyeball must be to show at each pixel."""
    depths = np.full(picture.shape, MISS / 2)
    curve = tone * (np.arange(1025.0) ** 2 / 1024**2 / tone) ** looks.contrast
    for y in range(picture.shape[0]):
        for x in range(picture.shape[1]):
            if pixels[y, x, 0] < MISS / 2:
                albedo = curve[int(1024 * clamp(sample(skin, pixels[y, x, 2], pixels[y, x, 3])) ** 0.5)]
                albedo = mix(albedo, tone * looks.lid_tone, pixels[y, x, 6])
                picture[y, x] = albedo * pixels[y, x, 4] + tone * pixels[y, x, 5]
                depths[y, x] = pixels[y, x, 0] - pixels[y, x, 1]
    return depths


@compiled
def _draw_lashes(
    picture: Floats, depths: Floats, pixels: Floats, tone: float, looks: Complexion, seed: int
) -> None:
    for y in range(picture.shape[0]):
        for x in range(picture.shape[1]):
            if pixels[y, x, 0] < depths[y, x] + 3.5:
                # The mesh has six ribbons of lashes, stacked in v, of which the upper lids' come last.
                u, v = pixels[y, x, 1], pixels[y, x, 2]
                length = clamp(1 - (1 - v) * 6 % 1 / looks.lash_length)
                cover = looks.lashes * (1 if v > 0.5 else 0.35) * length * mix(0.3, 1.5, noise(130 * u, seed))
                picture[y, x] = mix(picture[y, x], tone, clamp(cover))
