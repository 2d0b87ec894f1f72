"""The GLSL programs in the folder glsl."""

from importlib.resources import files
from typing import Any

import pyglet


def program(vertex: str, fragment: str) -> Any:
    shader, sources = pyglet.graphics.shader, files("appliance.display.gl") / "glsl"
    start = "#version 330 core\n" + (sources / "common.glsl").read_text()
    return shader.ShaderProgram(
        shader.Shader(start + (sources / vertex).read_text(), "vertex"),
        shader.Shader(start + (sources / fragment).read_text(), "fragment"),
    )
