"""Class means: an image gets the class whose average training image is nearest."""

from ..stage import Model

MODEL = Model("means", "Class means", __name__)
