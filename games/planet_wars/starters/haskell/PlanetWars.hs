-- A small kit for Planet Wars bots. Write a function from a Game to its orders, and pass it to run.
module PlanetWars (Planet (..), Fleet (..), Game (..), Order (..), nobody, me, enemy, distance, run) where

import Control.Monad (unless)
import System.IO (hFlush, isEOF, stdout)

nobody, me, enemy :: Int
nobody = 0
me = 1
enemy = 2

data Planet = Planet {planetId :: Int, position :: (Double, Double), owner, ships, growth :: Int}

-- | Its source and destination are planet ids.
data Fleet = Fleet {fleetOwner, fleetShips, source, destination, trip, turnsLeft :: Int}

-- | The first turn is 1.
data Game = Game {turn :: Int, planets :: [Planet], fleets :: [Fleet]}

-- | From, to, and how many ships.
data Order = Order Planet Planet Int

-- | Turns of flight between two planets.
distance :: Planet -> Planet -> Int
distance a b = ceiling (sqrt (dx * dx + dy * dy))
  where
    dx = fst (position a) - fst (position b)
    dy = snd (position a) - snd (position b)

-- | Log with Debug.Trace.trace: anything on standard output is read as an order.
run :: (Game -> [Order]) -> IO ()
run playTurn = loop 1 []
  where
    loop number rows = do
      over <- isEOF
      unless over $ do
        row <- words <$> getLine
        if row /= ["go"]
          then loop number (row : rows)
          else do
            putStr (unlines (written [] (playTurn (parse number (reverse rows))) ++ ["go"]))
            hFlush stdout
            loop (number + 1) []

parse :: Int -> [[String]] -> Game
parse number rows = Game number (zipWith ($) unnumbered [0 ..]) flying
  where
    unnumbered = [\i -> Planet i (read x, read y) (read o) (read s) (read g) | ["P", x, y, o, s, g] <- rows]
    flying = [Fleet o s from to t left | "F" : fields <- rows, [o, s, from, to, t, left] <- [map read fields]]

-- | An order that would forfeit is cut down or dropped. `spent` has the ships that have left each planet so far.
written :: [(Int, Int)] -> [Order] -> [String]
written _ [] = []
written spent (Order from to wanted : rest)
  | owner from /= me || planetId from == planetId to || sent <= 0 = written spent rest
  | otherwise = unwords (map show [planetId from, planetId to, sent]) : written ((planetId from, sent) : spent) rest
  where
    sent = min wanted (ships from - sum [count | (planet, count) <- spent, planet == planetId from])
