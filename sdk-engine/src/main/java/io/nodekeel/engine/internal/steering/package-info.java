/** Tells kube-scheduler where the plan has room for pending pods, by nominating them. */
@NullMarked
package io.nodekeel.engine.internal.steering;

import org.jspecify.annotations.NullMarked;
