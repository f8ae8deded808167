"""Runs a program that nobody trusts.

How the processes fit together:

    worker ── janitor                 ends what is left if the worker is killed
       └───── bwrap                   outside; reports the exit status
                └── bwrap             pid 1 of the sandbox; when it dies the kernel ends everything inside
                      └── gate        a shell that joins the cgroups, says "ready" and waits
                            ═ program the gate becomes the program when the worker first resumes it

While the gate waits, the sandbox is complete and none of the program's code has run. The worker uses that
moment to fill the working folder, set limits and open the folders that it will collect. Whatever fails before
the gate opens is a HostFailure; whatever fails after it is the program's own doing.

    spec        what to run, and the Box interface      host        what this machine allows; `find_host().start`
    bubblewrap  the sandbox                             plain       the same interface with no sandbox
    cgroups     limits, freezing and accounting         procfs      the same by watching, without cgroups
    seccomp     the system call filter                  folders     filling and collecting folders
    cores       a core for each slot                    batch       running a program to its end
    delegation  where cgroups may be made               syscalls    calls that some Pythons lack
"""
