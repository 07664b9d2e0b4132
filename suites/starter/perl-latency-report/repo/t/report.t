use strict;
use warnings;
use Test::More tests => 1;
use Latency 'report';

my @log = ('GET /search?q=a 200 30ms', 'GET /search 200 10ms', 'starting up', 'GET /search 500 20ms', 'GET / 200 5ms');
is_deeply [ report(@log) ], [ [ '/search', 3, 20, 30 ], [ '/', 1, 5, 5 ] ];
