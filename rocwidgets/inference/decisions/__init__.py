"""A threshold, who chose it, and how far its counts can be trusted."""
