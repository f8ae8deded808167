use strict;
$| = 1;

open(my $old, "<", "read/note") or die;
open(my $new, ">", "write/note") or die;
print {$new} readline($old), "+";
close $new;
while (<STDIN>) { print if /^go$/ }
