"""Each chart as a Vega-Lite spec, and the drawing of one."""
