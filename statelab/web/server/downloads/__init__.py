"""What a figure's menu fetches: its frames for a GIF, or a file for a paper."""
