"""Principal components of the pixels, and a quadratic classifier on the leading ones."""

from pydantic import Field

from ..stage import Model, Section


class Pca(Section):
    components: int = Field(
        default=50,
        ge=1,
        le=256,
        description="How many principal components the classifier uses, or as many as the data has if fewer.",
    )
    standardise: bool = Field(
        default=False,
        description="Classify on the components of standardised pixels, in place of centred ones. "
        "It magnifies pixels that seldom vary, which on digits costs accuracy.",
    )


MODEL = Model("pca", "PCA", __name__, section=Pca)
