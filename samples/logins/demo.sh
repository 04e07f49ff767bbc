# The program is its own server and clients, and checks what it tells.
"$bin/logins"
