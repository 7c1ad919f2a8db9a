"""What both models share: compilation, threads, saving, plots, the command."""
