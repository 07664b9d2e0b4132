def sort_key(version):
    numbers, _, prerelease = version.partition("-")
    return tuple(int(number) for number in numbers.split("+")[0].split(".")), prerelease


def is_prerelease(version):
    return "-" in version
