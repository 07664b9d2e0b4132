use strict;
use warnings;
use Test::More tests => 6;
use Latency 'report';

sub rows {
    return [ map { sprintf '%s %d %g %g', @$_ } report(@_) ];
}

is_deeply rows(map {"GET /a 200 $_\n"} qw(98ms 1200ms 7ms)), ['/a 3 98 1200'], 'times are numbers';
is_deeply rows(map {"GET /a 200 $_"} qw(1.5s 2s 0.5ms 0ms)), ['/a 4 0.5 2000'], 'seconds and decimals count';
is_deeply rows(map {"GET /a 200 ${_}ms"} reverse 1 .. 20), ['/a 20 10 19'], 'a percentile on the boundary';
is_deeply rows(map {"PUT $_ 200 1ms"} qw(/o/1/2/x /o/33/4/x?p=/5 /v2/3d/7)), [ '/o/:id/:id/x 2 1 1', '/v2/3d/:id 1 1 1' ],
    'only whole segments are ids';
is_deeply rows(map {"GET /$_ 200 1ms"} reverse 'a' .. 'h'), [ map {"/$_ 1 1 1"} 'a' .. 'h' ], 'ties go by route';
is_deeply rows('', 'GET /a 200 fast', 'GET /a 200 1.2.3s', 'GET /a 200 5'), [], 'other lines are skipped';
