package Latency::Log;

use strict;
use warnings;

# Returns the route and the milliseconds, or nothing.
sub parse {
    my ($line) = @_;
    my ($path, $ms) = $line =~ /^[A-Z]+ (\S+) \d{3} (\d+)ms$/ or return;
    $path =~ s/\?.*//;
    return ($path, $ms);
}

1;
