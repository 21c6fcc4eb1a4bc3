"""Show and export results. Nothing here sees a row."""
