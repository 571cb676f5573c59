;;! stack_switching = true
;;! exceptions = true

;; A generator that gives 1 to 4, and a consumer that keeps their sum in a local across each switch.
(module
  (type $body (func (param i32)))
  (type $started (cont $body))
  (type $rest (func))
  (type $resumed (cont $rest))
  (tag $yield (param i32))

  (func $count (param $n i32)
    (loop $again
      (suspend $yield (local.get $n))
      (br_if $again (local.tee $n (i32.sub (local.get $n) (i32.const 1))))))
  (elem declare func $count)

  (func (export "sum") (param $n i32) (result i32)
    (local $sum i32) (local $next (ref null $resumed))
    (local.set $next (cont.bind $started $resumed (local.get $n) (cont.new $started (ref.func $count))))
    (loop $again
      (block $yielded (result i32 (ref $resumed))
        (resume $resumed (on $yield $yielded) (local.get $next))
        (return (local.get $sum)))
      (local.set $next)
      (local.set $sum (i32.add (local.get $sum)))
      (br $again))
    (unreachable)))

(assert_return (invoke "sum" (i32.const 4)) (i32.const 10))
