/**
 * The objects of Dynamic Resource Allocation, and the search by which kube-scheduler allocates
 * devices.
 */
@NullMarked
package io.nodekeel.kubernetes.internal.dra;

import org.jspecify.annotations.NullMarked;
