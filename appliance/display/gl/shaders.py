"""The GLSL programs in the folder glsl, and their textures."""

from importlib.resources import files
from typing import Any

import numpy as np
import pyglet
from numpy.typing import NDArray
from pyglet import gl


def program(vertex: str, fragment: str) -> Any:
    shader, sources = pyglet.graphics.shader, files("appliance.display.gl") / "glsl"
    start = "#version 330 core\n" + (sources / "common.glsl").read_text()
    return shader.ShaderProgram(
        shader.Shader(start + (sources / vertex).read_text(), "vertex"),
        shader.Shader(start + (sources / fragment).read_text(), "fragment"),
    )


def grey_texture(values: NDArray[np.uint8]) -> Any:
    """It is left bound."""
    rows, columns = values.shape
    texture = pyglet.image.Texture.create(columns, rows, internalformat=None)
    texture.bind(0)
    gl.glPixelStorei(gl.GL_UNPACK_ALIGNMENT, 1)
    layout = (gl.GL_R8, columns, rows, 0, gl.GL_RED, gl.GL_UNSIGNED_BYTE)
    gl.glTexImage2D(gl.GL_TEXTURE_2D, 0, *layout, values.ctypes.data)
    for wrap in (gl.GL_TEXTURE_WRAP_S, gl.GL_TEXTURE_WRAP_T):  # repeating is slow in software
        gl.glTexParameteri(gl.GL_TEXTURE_2D, wrap, gl.GL_CLAMP_TO_EDGE)
    return texture
