"""Triangles to pixels."""

import math

import numpy as np
from numpy.typing import NDArray

from edge.arrays import Floats
from models.render.maths import MISS, compiled, cross, minus, row, unit


@compiled
def vertex_normals(vertices: Floats, triangles: NDArray[np.int64]) -> Floats:
    normals = np.zeros(vertices.shape)
    for a, b, c in triangles:
        corner = row(vertices, a)
        normal = cross(minus(row(vertices, b), corner), minus(row(vertices, c), corner))
        for vertex in (a, b, c):
            for axis in range(3):
                normals[vertex, axis] += normal[axis]
    for vertex in range(len(normals)):
        normals[vertex, 0], normals[vertex, 1], normals[vertex, 2] = unit(row(normals, vertex))
    return normals


@compiled
def rasterise(points: Floats, triangles: NDArray[np.int64], width: int, height: int) -> Floats:
    """Each point is x, y, depth and any further values.

    Each pixel gets the depth and those values from its nearest triangle. Where there is none, its
    depth is `MISS` and the rest is not set.
    """
    values = points.shape[1] - 2
    pixels = np.empty((height, width, values), np.float32)
    pixels[:, :, 0] = MISS
    for index in range(len(triangles)):
        a, b, c = triangles[index, 0], triangles[index, 1], triangles[index, 2]
        (ax, ay, az), (bx, by, bz), (cx, cy, cz) = row(points, a), row(points, b), row(points, c)
        area = (by - cy) * (ax - cx) + (cx - bx) * (ay - cy)
        if abs(area) < 1e-9:
            continue
        left, right = max(0, math.ceil(min(ax, bx, cx))), min(width - 1, math.floor(max(ax, bx, cx)))
        for y in range(max(0, math.ceil(min(ay, by, cy))), min(height - 1, math.floor(max(ay, by, cy))) + 1):
            for x in range(left, right + 1):
                u = ((by - cy) * (x - cx) + (cx - bx) * (y - cy)) / area
                v = ((cy - ay) * (x - cx) + (ax - cx) * (y - cy)) / area
                w = 1 - u - v
                if min(u, v, w) >= -1e-6 and u * az + v * bz + w * cz < pixels[y, x, 0]:
                    for k in range(2, values + 2):
                        pixels[y, x, k - 2] = u * points[a, k] + v * points[b, k] + w * points[c, k]
    return pixels
