"""Plans builds."""
