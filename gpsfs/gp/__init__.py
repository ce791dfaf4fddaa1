"""Typed trees in flat arrays: their language, generation, selection and operators."""
