(defpackage :pwbot (:use :cl))
(in-package :pwbot)

(defun main ()
  (with-open-file (old "read/note")
    (with-open-file (new "write/note" :direction :output)
      (format new "~a+" (read-line old))))
  (loop for line = (read-line *standard-input* nil)
        while line
        when (string= line "go") do (write-line "go") (finish-output)))
