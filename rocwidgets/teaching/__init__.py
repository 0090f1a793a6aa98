"""The state, plots and widgets of the playground and the curve builder."""
