use strict;
use warnings;
use Test::More tests => 2;
use Mail::Template 'render';

is render('Order {{ id }} goes to {{user.city}}.', { id => 7, user => { city => 'Oslo' } }), 'Order 7 goes to Oslo.';
is render('{{{ footer }}}{{ missing }}', { footer => '<hr>' }), '<hr>';
