package Mail::Template;

use strict;
use warnings;
use Exporter 'import';

our @EXPORT_OK = ('render');

sub look_up {
    my ($values, $name) = @_;
    my @path = split /\./, $name;
    my $last = pop @path;
    $values = $values->{$_} ||= {} for @path;
    return $values->{$last} || '';
}

sub render {
    my ($text, $values) = @_;
    1 while $text =~ s/\{\{\{?\s*([\w.]+)\s*\}?\}\}/look_up($values, $1)/e;
    return $text;
}

1;
