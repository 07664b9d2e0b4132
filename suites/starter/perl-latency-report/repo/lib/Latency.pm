package Latency;

use strict;
use warnings;
use Exporter 'import';
use Latency::Log;

our @EXPORT_OK = ('report');

sub percentile {
    my ($percent, @times) = @_;
    return (sort @times)[ int(@times * $percent / 100) ];
}

sub report {
    my %times;
    for my $line (@_) {
        my ($route, $ms) = Latency::Log::parse($line) or next;
        push @{ $times{$route} }, $ms;
    }
    my @rows = map { [ $_, scalar @{ $times{$_} }, percentile(50, @{ $times{$_} }), percentile(95, @{ $times{$_} }) ] }
        keys %times;
    return sort { $b->[3] <=> $a->[3] } @rows;
}

1;
