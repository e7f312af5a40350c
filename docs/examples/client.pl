# Usage: CGD_SOCKET=$(cgctl address) perl client.pl FILE.inp. Prints the lowest pressure.
use v5.14;
use IO::Socket::UNIX;
use JSON::PP;

open my $file, '<:encoding(UTF-8)', $ARGV[0] or die "$ARGV[0]: $!\n";
my $params = {inp => join('', <$file>), report => {fields => []}};
my $daemon = IO::Socket::UNIX->new(Peer => $ENV{CGD_SOCKET}) or die "$ENV{CGD_SOCKET}: $!\n";
say $daemon encode_json({jsonrpc => '2.0', id => 1, method => 'network.solve', params => $params});
my $reply = decode_json(scalar <$daemon>);
die "$reply->{error}{message}\n" if $reply->{error};
say join ' at ', @{$reply->{result}{summary}{lowest_pressure}}{'value', 'node'};
