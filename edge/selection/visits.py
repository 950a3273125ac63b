from edge.visits.visits import Visits

__all__ = ["Visits"]
