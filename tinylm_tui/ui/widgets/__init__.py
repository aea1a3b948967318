"""Values in, rows of cells out. Widgets keep no state and know no workspace."""
