"""Writing with a pretrained language model that is shown a few entries of a glossary."""
