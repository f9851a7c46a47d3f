/** The gang source for the coscheduling plug-in of kube-scheduler. */
@NullMarked
package io.nodekeel.kubernetes.internal.coscheduling;

import org.jspecify.annotations.NullMarked;
