/**
 * What a cloud plug-in implements, and how plug-ins are found.
 *
 * <p>The interfaces here are for others to implement, and gain only default methods.
 */
@NullMarked
package io.nodekeel.api.provider;

import org.jspecify.annotations.NullMarked;
