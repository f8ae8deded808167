-- Each planet sends just enough ships to take its nearest target. Change playTurn to make the bot your own.
module Main (main) where

import Data.List (sortOn)
import PlanetWars

playTurn :: Game -> [Order]
playTurn game = attack claimedAtFirst [planet | planet <- planets game, owner planet == me]
  where
    claimedAtFirst = [destination fleet | fleet <- fleets game, fleetOwner fleet == me]
    targets claimed = [other | other <- planets game, owner other /= me, planetId other `notElem` claimed]

    attack _ [] = []
    attack claimed (home : rest) = case sortOn (distance home) (targets claimed) of
      target : _
        | needed home target <= ships home ->
            Order home target (needed home target) : attack (planetId target : claimed) rest
      _ -> attack claimed rest

    needed home target
      | owner target == enemy = ships target + 1 + growth target * distance home target
      | otherwise = ships target + 1

main :: IO ()
main = run playTurn
