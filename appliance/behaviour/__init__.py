"""What play looks like from movement alone: roles, breakdown and group activity."""
