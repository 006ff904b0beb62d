; Right: never proved: locking synchronizes.

declare i32 @pthread_mutex_lock(ptr)
define void @f(ptr %m) {
call i32 @pthread_mutex_lock(ptr %m)
ret void
}
