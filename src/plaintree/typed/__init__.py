"""Trees that are typed by hand, as the nested dicts that `Tree.to_dict` gives."""
