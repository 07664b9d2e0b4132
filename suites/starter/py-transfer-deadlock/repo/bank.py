import threading


class InsufficientFunds(Exception):
    pass


class Bank:
    def __init__(self, balances, audit):
        self._balances = dict(balances)
        self._locks = {name: threading.Lock() for name in balances}
        self._audit = audit

    def balance(self, name):
        return self._balances[name]

    def transfer(self, source, target, cents):
        if cents < 1:
            raise ValueError("Nothing to transfer.")
        if self._balances[source] < cents:
            raise InsufficientFunds(source)
        with self._locks[source]:
            self._audit(source, target, cents)
            with self._locks[target]:
                self._balances[source] -= cents
                self._balances[target] += cents
