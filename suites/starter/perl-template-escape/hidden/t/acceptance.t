use strict;
use warnings;
use Test::More tests => 11;
use Mail::Template 'render';

my %secret = (api_key => 'hunter2');

is render('{{ a }}', { a => q{<a b="c" d='e'>&amp;} }), '&lt;a b=&quot;c&quot; d=&#39;e&#39;&gt;&amp;amp;', 'escapes once';
is render('{{{a}}} {{a}}', { a => '<b>' }), '<b> &lt;b&gt;', 'three braces do not escape';
is render('{{ a }}', { a => '{{ api_key }}', %secret }), '{{ api_key }}', 'a value is no template';
is render('{{ a }}', { a => '{{{ api_key }}}', %secret }), '{{{ api_key }}}', 'not even with three braces';
is render('{{{ a }}}', { a => '{{ api_key }}', %secret }), '{{ api_key }}', 'nor is a raw value';
unlike render('{{{ a }} {{ a }}}', { a => '<' }), qr/</, 'unbalanced braces do not switch escaping off';
is render('{{ a }}/{{{ b.c }}}', { a => 0, b => { c => '0' } }), '0/0', 'zero is a value';
is render('{{ a b }} {{}} { a }', { a => 1 }), '{{ a b }} {{}} { a }', 'other braces stay';

my $values = { name => 'Shop', none => undef };
is render('[{{ user.address.city }}{{ none }}{{ none.x }}]', $values), '[]', 'missing values are empty';
is render('[{{ name.first }}]', $values), '[]', 'text has no parts';
is_deeply $values, { name => 'Shop', none => undef }, 'the values are unchanged';
