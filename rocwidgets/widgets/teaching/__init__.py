"""The two teaching widgets, made of the explorer's parts."""
