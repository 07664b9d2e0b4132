def build_order(targets, requires):
    order = []
    for target in targets:
        for name in build_order(sorted(requires(target)), requires) + [target]:
            if name not in order:
                order.append(name)
    return order
