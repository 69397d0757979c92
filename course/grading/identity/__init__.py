"""Who a file belongs to. Only this package decides it.

A student lasts a term. A Moodle number belongs to one assignment, and a name or a typed id is
only evidence. Evidence that conflicts keeps two people apart.
"""
