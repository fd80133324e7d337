"""Drawing that the `render_*` stages and the report share."""
