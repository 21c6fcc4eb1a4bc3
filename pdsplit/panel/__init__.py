"""The notebook panel. Importing this loads ipywidgets."""

from pdsplit.panel.main import Panel

__all__ = ["Panel"]
