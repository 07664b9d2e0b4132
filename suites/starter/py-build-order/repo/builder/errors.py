class CycleError(Exception):
    """`cycle` lists only the packages in the loop, each followed by one that it needs: ["a", "b", "a"]."""

    def __init__(self, cycle):
        super().__init__(" -> ".join(cycle))
        self.cycle = cycle
