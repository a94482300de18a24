"""From the text of a template to its blocks and expressions."""
